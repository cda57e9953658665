"""The scripts that put pbp on a Windows computer. They are not part of the installed package."""
