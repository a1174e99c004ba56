from .pages import page as page
from .pages import rendered as rendered
from .pages import write as write
from .parts import table as table
