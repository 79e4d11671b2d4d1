import click

DEGRADED = 1
DOWN = 3


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print what GET /api/status answers.")
def status(as_json: bool) -> None:
    """Show the living processes, the queues, the running units and the schedules.

    Exits with 0 if all is well; 1 if Redis, the scheduler or a queue's workers are missing; and 3 if Netledger is not
    running or its database cannot be used.
    """
    import json

    from actors.status import read_status
    from core.config import config
    from db import installation
    from scripts.launcher.environment import load_config, running_variables
    from scripts.launcher.maintenance import database_of
    from scripts.status_report import show

    try:
        with database_of(running_variables(load_config())):
            installation.check_schema()
            state = read_status()
    except click.ClickException as error:
        problem = {"code": "down", "message": error.message}
        click.echo(json.dumps({"status": "down", "problems": [problem]}, indent=2) if as_json else error.message)
        raise SystemExit(DOWN) from None
    if as_json:
        from webapp.api.status import StatusSchema

        click.echo(json.dumps(StatusSchema().dump(state), indent=2, ensure_ascii=False))
    else:
        show(state, config().timezone)
    raise SystemExit(DEGRADED if state.problems else 0)
