"""The exceptions and warnings that we raise on purpose. Each message gives the cause and the remedy."""


class FormantstatError(Exception):
    """The base of all our errors. The shell prints these without a traceback."""


class InputError(FormantstatError, ValueError):
    """A file, table or argument cannot be used as given."""


class OutputError(FormantstatError):
    """A result cannot be written, or writing it would destroy something."""


class SavedFileError(InputError):
    """A saved system, database or result is damaged, of another kind, or from a newer release."""


class EngineError(FormantstatError):
    """R, mclust or rpy2 is missing or failed."""


class FitError(FormantstatError):
    """No model could be fitted to these data."""


class LeakageError(FormantstatError):
    """The same audio or speaker is on both sides of a line that must keep them apart."""


class WorkerError(FormantstatError):
    """A parallel worker or the cluster was lost."""


class FormantstatWarning(UserWarning):
    """Something the user should know that does not make the result wrong."""
