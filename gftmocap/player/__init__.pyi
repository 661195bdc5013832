from .page import Player as Player
from .viewing import view as view
