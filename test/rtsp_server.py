"""GStreamer's RTSP server as a camera with a password. Run it with the system's own Python.

rtsp_server.py PORT USER PASSWORD VIDEO.mp4
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

port, user, password, video = sys.argv[1:]
Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
source = f'filesrc location="{video}" ! qtdemux'
factory.set_launch(f"{source} ! rtph264pay name=pay0 config-interval=-1")
permissions = GstRtspServer.RTSPPermissions()
for permission in ("media.factory.access", "media.factory.construct"):
    permissions.add_permission_for_role("viewer", permission, True)
factory.set_permissions(permissions)
token, auth = GstRtspServer.RTSPToken(), GstRtspServer.RTSPAuth()
token.set_string("media.factory.role", "viewer")
auth.add_basic(GstRtspServer.RTSPAuth.make_basic(user, password), token)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
server.set_auth(auth)
server.get_mount_points().add_factory("/hall", factory)
server.attach(None)
print("serving", flush=True)
GLib.MainLoop().run()
