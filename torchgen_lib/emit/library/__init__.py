"""The files of an operator library, put together from the emitters that ATen uses too."""
