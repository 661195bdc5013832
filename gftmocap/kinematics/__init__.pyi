from .sources import joint_angles as joint_angles
