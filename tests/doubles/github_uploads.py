"""The double's file host. An upload's address redirects to storage, which is on the double too."""

import re

from werkzeug import Response
from werkzeug.utils import redirect


def answer(double, request):
    """None for a request that is not the file host's."""
    if request.path == "/login":
        return Response("<html>Sign in</html>", content_type="text/html")
    match = re.fullmatch(r"/(?:user-attachments|[^/]+/[^/]+)/files/(\d+)/[^/]+|/storage/(\d+)", request.path)
    if not match:
        return None
    content = double.uploads.get(int(match[1] or match[2]))
    if content is None or (double.private and "Authorization" not in request.headers):
        return Response("Not Found", 404)
    if match[1]:
        return redirect(double.upload_redirect or f"{double.url}/storage/{match[1]}?signature=signed")
    return Response(content, content_type="text/plain")
