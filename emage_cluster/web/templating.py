"""What every template can use."""

from flask import Flask

from emage_cluster.core import levels
from emage_cluster.core.errors import counted
from emage_cluster.core.limits import Limit
from emage_cluster.core.release import RELEASE
from emage_cluster.render import colours
from emage_cluster.spatial.space import extent
from emage_cluster.store.analyses import leading
from emage_cluster.web.context import visited_workspace
from emage_cluster.web.messages import reworded
from emage_cluster.web.workspaces import address_of


def install(app: Flask) -> None:
    """Add the filters and constants."""
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        leading=leading,
        counted=counted,
        extent=extent,
        css=colours.css,
        reworded=reworded,
        thousands="{:,}".format,
    )
    app.jinja_env.globals.update(
        release=RELEASE,
        colours=colours,
        levels=levels,
        Limit=Limit,
        address_of=address_of,
        visited_workspace=visited_workspace,
    )
