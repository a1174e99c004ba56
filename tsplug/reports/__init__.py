"""Results as tables, and as self-contained HTML pages."""

import lazy_loader

# A table of results must not wait for matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
