"""The one expansion service of this process."""

import atexit
import functools
import os
from pathlib import Path
from typing import Any

from apache_beam.transforms.external import JavaJarExpansionService


@functools.cache
def default_service() -> Any:
    """Starts it on first use. It also runs the Java steps for a local runner, with no Docker."""
    jar = Path(
        os.environ.get("LANCE_BEAM_JAR") or Path(__file__).with_name("lance-beam-expansion.jar")
    )
    if not jar.is_file():
        raise FileNotFoundError(
            f"There is no expansion jar at {jar}. Install this package with pip, which builds "
            "it, or name one in LANCE_BEAM_JAR."
        )
    service = JavaJarExpansionService(
        str(jar), extra_args=["{{PORT}}", f"--filesToStage={jar}", "--alsoStartLoopbackWorker"]
    )
    service.__enter__()
    atexit.register(service.__exit__, None, None, None)
    return service
