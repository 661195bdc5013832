from .definitions import Definition as Definition
from .definitions import shared_source as shared_source
from .sources import joint_angles as joint_angles
