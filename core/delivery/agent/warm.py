"""A Python that runs AnsiballZ wrappers, each in a fork, with Ansible's libraries imported already.

After a greeting, it reads a line of JSON for each call, and writes two. Archives are unpacked into one private
folder, where Python keeps their compiled form. It ends, having run nothing, if it can no longer do what a
fresh Python would: when libraries have been installed or edited, or two archives disagree about a file.
"""

import base64
import gc
import glob
import importlib
import io
import json
import os
import re
import runpy  # for the wrappers
import shutil
import signal
import site
import sys
import tempfile
import time
import zipfile


def stamp():
    paths = [sys.executable] + sys.path + getattr(site, "getsitepackages", list)() + [site.USER_SITE or "/"]
    paths += [name for path in paths for name in glob.glob(os.path.join(path, "*.pth"))]
    paths += [vars(module).get("__file__") for module in sys.modules.values() if type(module) is type(sys)]
    return [identity(path) for path in paths if path]


def identity(path):
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_mtime, found.st_size


def unpack(wrapper, folder):
    encoded = re.search(r"""(?:zip_data=|ZIPDATA = )['"]+([A-Za-z0-9+/=]+)""", wrapper).group(1)
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(encoded)))
    for name in archive.namelist():
        path = os.path.join(folder, name)
        if not os.path.exists(path):
            archive.extract(name, folder)
        elif os.path.isfile(path):
            with open(path, "rb") as known:
                if known.read() != archive.read(name):
                    return False
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    for name in ("ansible.module_utils.basic", "ansible_collections"):
        if os.path.exists(os.path.join(folder, name.replace(".", "/") + (".py" if "." in name else ""))):
            importlib.import_module(name)
    sys.path.remove(folder)
    return True


def serve(folder, requests, replies):
    """Returns, in a child, the code to run and its arguments."""
    began, wrappers = stamp(), {}
    for line in requests:
        request = json.loads(line.decode())
        fresh = stamp() == began and os.path.isdir(folder)
        if fresh and request["id"] not in wrappers:
            fresh = unpack(request["wrapper"], folder)
            wrappers[request["id"]] = compile(request["wrapper"], "<stdin>", "exec")
            getattr(gc, "freeze", int)()
            began = stamp()
        if not fresh:
            return None
        outputs = [tempfile.TemporaryFile(dir=folder) for _ in range(2)]
        replies.write(b"{}\n")  # from here on the module may have run
        replies.flush()
        child = os.fork()
        if child == 0:
            for fd, output in enumerate(outputs, 1):
                os.dup2(output.fileno(), fd)
            return wrappers[request["id"]], request["params"]
        status = os.waitpid(child, 0)[1]
        reply = {"code": os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status)}
        for name, output in zip(("stdout", "stderr"), outputs):
            with output:
                output.seek(0)
                reply[name] = base64.b64encode(output.read()).decode()
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()
    return None


def main():
    sys.path[:] = [path for path in sys.path if path]
    requests, replies, server = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), os.getpid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    folder = tempfile.mkdtemp(prefix="shevek-python-")
    try:
        replies.write(b"\nSHEVEK-READY " + os.fsencode(folder) + b"\n")
        replies.flush()
        call = serve(folder, requests, replies)
    finally:
        if os.getpid() == server:
            shutil.rmtree(folder, ignore_errors=True)
    if call:
        requests.close()
        replies.close()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        importlib.invalidate_caches()
        time.tzset()
        tempfile.tempdir, sys.argv = None, [""]
        exec(call[0], {"__name__": "__main__", "SHEVEK_PARAMS": call[1]})


main()
