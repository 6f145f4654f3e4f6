"""Maps the top-level folders into the `tatagen` package. The metadata is in pyproject.toml."""

from setuptools import find_namespace_packages, find_packages, setup

CODE_FOLDERS = ("tasks", "preprocess")
DATA_FOLDERS = ("gin", "t5x_configs", "examples")
DATA_FILES = ("gin", "json", "jsonl", "md", "txt", "tab", "tsv", "csv", "html", "css", "js", "sh")

packages = find_namespace_packages("src", include=["tatagen*"], exclude=["*__pycache__", "*egg-info"])
for folder in CODE_FOLDERS:
    packages += [f"tatagen.{folder}", *(f"tatagen.{folder}.{name}" for name in find_packages(folder))]
for folder in DATA_FOLDERS:
    packages += [f"tatagen.{folder}"]
    packages += [f"tatagen.{folder}.{name}" for name in find_namespace_packages(folder)]

setup(
    packages=packages,
    package_dir={
        "tatagen": "src/tatagen",
        **{f"tatagen.{folder}": folder for folder in CODE_FOLDERS + DATA_FOLDERS},
    },
    package_data={"": ["py.typed", *(f"*.{suffix}" for suffix in DATA_FILES)]},
    include_package_data=False,
)
