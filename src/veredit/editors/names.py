"""What the built-in editors are called."""

DEFAULT_EDITOR = "auto"
LOCAL = (DEFAULT_EDITOR, "local")
ROBOT = "robot"
HOSTED = ("openai", "gemini", "bfl", "ark")

GENERATIVE_CURE = (
    "A generative editor can: add --editor local --editor NAME, with a NAME such as openai, gemini, bfl, ark "
    "or diffusers:black-forest-labs/FLUX.1-Kontext-dev."
)
