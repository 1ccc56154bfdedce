"""An application that began with integer keys."""
