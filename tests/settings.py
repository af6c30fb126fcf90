import atexit
import os
import shutil
import tempfile

os.environ["LOADER_DATA_DIR"] = tempfile.mkdtemp(prefix="loader-admin-tests-")
atexit.register(shutil.rmtree, os.environ["LOADER_DATA_DIR"], ignore_errors=True)

from loader_admin.infra.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test's client lists every static file before its first request.
WHITENOISE_AUTOREFRESH = True
