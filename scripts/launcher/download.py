"""`python -m scripts.launcher.download CHANNEL SPEC PREFIX` installs a conda package, or prints why it could not."""

import asyncio
import os
import re
import shutil
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def download(channel: str, spec: str, prefix: Path) -> None:
    downloads = prefix / ".downloads"
    gateway = Gateway(cache_dir=downloads / "index", show_progress=True)
    records = await solve([channel], [spec], gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, cache_dir=downloads / "packages", show_progress=True)
    shutil.rmtree(downloads)


def main(channel: str, spec: str, prefix: str) -> int:
    try:
        asyncio.run(download(channel, spec, Path(prefix)))
    except Exception as error:  # rattler's errors share no base class
        print(re.sub(r"//[^/\s]*@", "//", " ".join(str(error).split())), flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(main(*sys.argv[1:]))
