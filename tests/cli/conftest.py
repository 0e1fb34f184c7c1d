import pytest

from faceorg.cli import main


@pytest.fixture
def run(capsys):
    """Run a command that must succeed, and return what it printed."""

    def command(*arguments):
        status = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return printed

    return command


@pytest.fixture
def fails(capsys):
    """Run a command that must fail, and return its message."""

    def command(*arguments):
        assert main([str(argument) for argument in arguments]) == 1
        printed = capsys.readouterr()
        assert printed.out == ""
        return printed.err

    return command
