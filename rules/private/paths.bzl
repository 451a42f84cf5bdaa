"""The paths by which C++ includes files."""

def path_in_repository(file):
    """The same for a source file and a generated one, in the main repository and in another."""
    return file.short_path.split("/", 2)[2] if file.short_path.startswith("../") else file.short_path

def in_package(label, path):
    return label.package + "/" + path if label.package else path
