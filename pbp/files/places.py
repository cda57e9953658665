"""Folders in which a database is not safe."""

import os
import re
import sys
from pathlib import Path

from pbp.messages import Message

_ONEDRIVE_VARIABLES = ("OneDrive", "OneDriveConsumer", "OneDriveCommercial")
_SYNCED = re.compile(
    r"OneDrive(?: ?- ?.+)?|Dropbox(?: \(.+\))?|iCloud ?Drive|(?:Google|My) Drive"
    r"|(?:Google |マイ)ドライブ|내 드라이브",
    re.IGNORECASE,
)
_DRIVE_REMOTE = 4


def _is_on_a_network_drive(folder: Path) -> bool:
    if sys.platform != "win32":
        return False
    import ctypes

    return bool(ctypes.windll.kernel32.GetDriveTypeW(folder.anchor) == _DRIVE_REMOTE)


def risk_of(folder: Path) -> Message | None:
    """Say why campaigns should not be kept in this folder, if there is a reason.

    A database is up to three files, which a syncing program copies and puts back one at a time.
    """
    folder, real = folder.absolute(), folder.resolve()
    if _is_on_a_network_drive(folder):
        return Message("system.network_drive", path=folder)
    onedrives = filter(None, map(os.environ.get, _ONEDRIVE_VARIABLES))
    synced = [*filter(_SYNCED.fullmatch, real.parts)]
    synced += ["OneDrive" for root in onedrives if real.is_relative_to(Path(root).resolve())]
    return Message("system.synced_folder", path=folder, service=synced[0]) if synced else None
