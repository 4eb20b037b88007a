"""Robot hands: their models, kinematics, retargeting and rendering."""
