import click


@click.command()
@click.argument("sections", nargs=-1)
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True, help="Runs behind each median.")
def bench(sections: tuple[str, ...], rounds: int) -> None:
    """Measure Netledger against simulated servers, in a temporary home. Runs every section unless some are named."""
    from scripts.bench.rig import WrongResult, running_rig
    from scripts.bench.sections import SECTIONS

    if unknown := set(sections) - SECTIONS.keys():
        raise click.BadParameter(f"{', '.join(sorted(unknown))}. The sections are {', '.join(SECTIONS)}.")
    try:
        with running_rig(rounds) as rig:
            for name in sections or SECTIONS:
                for what, result, goal, met in SECTIONS[name](rig):
                    verdict = click.style("met" if met else "MISSED", fg="green" if met else "red")
                    click.echo(f"{what:<52} {result:<42} {f'goal {goal}: {verdict}' if goal else ''}".rstrip())
    except WrongResult as error:
        raise click.ClickException(str(error)) from None
