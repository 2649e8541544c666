"""The engine: beliefs for any language, as lines of JSON."""
