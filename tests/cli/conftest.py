import pytest

from lpp_gplvm.cli.main import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run the command in this process, in an empty folder; gives its status and its output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def run(command):
    def succeed(line):
        status, out, error = command(*line.split())
        assert status == 0, error
        return out

    return succeed
