"""What attrspec is compared with: a peer, or the script that people write without it.

Each takes the case's folder, does what can be done once, and returns a function from records to each one's sources,
best first. It imports only what it needs, as it is timed from the start of its process.
"""

from suite.baselines import gradients, language_models, text_models, without_models

BASELINES = {
    name: function
    for module in (without_models, text_models, language_models, gradients)
    for name, function in vars(module).items()
    if getattr(function, "__module__", None) == module.__name__
}
