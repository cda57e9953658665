"""The context that every command runs in, which keeps click's own English from the user."""

from types import TracebackType

import click


class CatalogueContext(click.Context):
    def get_help(self) -> str:
        from pbp.cli.help import help_page

        return help_page(self)

    def __exit__(
        self,
        exc_type: type[BaseException] | None,
        exc_value: BaseException | None,
        tb: TracebackType | None,
    ) -> bool | None:
        # Some of the parser's errors do not say which command they are about.
        if isinstance(exc_value, click.UsageError) and exc_value.ctx is None:
            exc_value.ctx = self
        return super().__exit__(exc_type, exc_value, tb)
