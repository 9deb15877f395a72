"""Failures as JSON or as a page, with the same status and message, and never a traceback."""

from flask import current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge, SecurityError

from emage_cluster.core.errors import NotFoundError, StaleError, UserError
from emage_cluster.web.arrivals import size_limit, too_large
from emage_cluster.web.context import visited_workspace
from emage_cluster.web.messages import reworded
from emage_cluster.web.mounting import CODE, SITE_ROOT


def explain(error: Exception) -> ResponseReturnValue:
    """Answer a request that failed."""
    status, message = _status_and_message(error)
    if workspace := visited_workspace():
        message = workspace.without_paths(message)
    wants_json = "/api/" in request.path or request.accept_mimetypes.best == "application/json"
    if wants_json or isinstance(error, SecurityError):
        return jsonify(error=message, status=status), status
    if CODE not in request.environ or workspace:
        return render_template("error.html", status=status, message=message), status
    # The workspace is gone, so the page's links must lead out of it.
    outside = {**request.environ, "SCRIPT_NAME": request.environ[SITE_ROOT]}
    with current_app.request_context(outside):
        return render_template("error.html", heading="No such workspace", message=message), status


def _status_and_message(error: Exception) -> tuple[int, str]:
    match error:
        case NotFoundError():
            return 404, str(error)
        case StaleError():
            return 409, str(error)
        case UserError():
            return 400, reworded(str(error))
        case NotFound():
            return 404, "there is no page at this address"
        case RequestEntityTooLarge(description=RequestEntityTooLarge.description):
            return 413, too_large(size_limit())
        case HTTPException(code=int(status), description=str(description)):
            return status, description
    current_app.logger.error("Request failed", exc_info=error)
    return 500, "something went wrong on the server; its log has the details"
