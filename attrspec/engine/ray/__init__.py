"""The engine `ray`. Only this imports Ray."""
