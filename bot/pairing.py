"""The code with which the first admin pairs."""

from datetime import UTC, datetime, timedelta

from bot import codes
from bot.access import Role
from bot.app import App

LIFETIME = timedelta(minutes=30)


async def announce_pairing(app: App) -> None:
    """While there is no admin, each start shows a new code, and ends the last one."""
    access, code = app.access, codes.new_code()
    async with app.database.transaction() as writer:
        await codes.withdraw(writer, issuer="")
        if access.admins:
            return
        # Where somebody is let in already, the admin is one of them.
        nobody = not (access.configured_allow or access.granted)
        until = datetime.now(UTC) + LIFETIME
        await codes.save(writer, code, Role.ADMIN, issuer="", until=until, for_strangers=nobody)
    await access.load(app.database)
    # Not through the log, which holds no secrets.
    print(
        "There is no admin yet. To become one, send the bot this in a private chat:\n\n"
        f"    !pair {code}\n\n"
        f"The code works once, for {LIFETIME.seconds // 60} minutes. A restart shows a new one.",
        flush=True,
    )
