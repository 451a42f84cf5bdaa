"""Computes the paths by which C++ includes files."""

def path_in_repository(file):
    """Returns a file's path from the root of its repository, whether it is a source file or a generated one."""
    if file.short_path.startswith("../"):
        # A file of another repository has the short path `../REPOSITORY/PATH`.
        return file.short_path.split("/", 2)[2]
    return file.short_path

def in_package(label, path):
    """Turns a path in the label's package into a path in its repository."""
    return label.package + "/" + path if label.package else path

def path_in_package(label, file):
    """Returns a file's path in the label's package. A file outside that package keeps its path in its repository."""
    return path_in_repository(file).removeprefix(in_package(label, ""))

def repository_root(file):
    """Returns the directory in which an action finds the file by its `path_in_repository`."""
    return file.path.removesuffix(path_in_repository(file)).removesuffix("/") or "."
