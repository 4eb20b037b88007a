"""What the built-in editors are called."""

DEFAULT_EDITOR = "auto"
LOCAL = (DEFAULT_EDITOR, "local")
ROBOT = "robot"
HOSTED = ("openai", "gemini", "bfl", "ark")

GENERATIVE_CURE = (
    "A generative editor can: openai, gemini, bfl, ark or diffusers:MODEL. With, say, "
    "`--editor local --editor gemini` it gets only the steps that local cannot do."
)
