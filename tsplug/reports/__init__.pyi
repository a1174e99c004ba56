from .pages import page as page
from .pages import write as write
