"""What a plugin's command needs to behave like tsplug's own. Import it inside the command, as it loads pandas."""

from tsplug.cli.console import prose, say, show
from tsplug.cli.outputs import refuse_unwritable
from tsplug.storage.atomic import replacing

__all__ = ["prose", "refuse_unwritable", "replacing", "say", "show"]
