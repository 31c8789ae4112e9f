"""The engine `ray`. No other package imports Ray."""
