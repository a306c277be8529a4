"""Results as JSON, and as files to save."""

import io
import re

from fastapi import Response

from topicloom.daemon.render import output


def as_json(result: object, status: int = 200) -> Response:
    return Response(output.as_json(result), status, media_type="application/json")


def as_file(result: object, name: str, format_: str) -> Response:
    saved_as = f"{re.sub('[^A-Za-z0-9]+', '-', name)}.{format_}"
    headers = {"Content-Disposition": f'attachment; filename="{saved_as}"'}
    if format_ == "json":
        return Response(output.as_json(result), headers=headers, media_type="application/json")
    text = io.StringIO()
    output.write_csv(result, text)
    # The byte-order mark tells a spreadsheet that this is UTF-8.
    body = text.getvalue().encode("utf-8-sig", "backslashreplace")
    return Response(body, headers=headers, media_type="text/csv")
