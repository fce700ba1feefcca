"""Where the add-in's sources, the templates, the samples and the user's own files are."""

from pathlib import Path


def find_bundled(folder: str) -> Path:
    """`addin`, `templates` or `sample_workbooks`: inside a wheel, or at the top of a checkout."""
    package = Path(__file__).parent
    inside_wheel = package / "bundled" / folder
    return inside_wheel if inside_wheel.is_dir() else package.parent / folder


def app_folder() -> Path:
    """Windows would copy a roaming folder to a server."""
    import click  # Few commands need it.

    return Path(click.get_app_dir("neuralyst-xl", roaming=False))
