"""Checks the Telegram token and webhook. It never calls getUpdates, which ends a running poll."""

import asyncio

from telegram import Bot
from telegram.error import InvalidToken

from bot.channels.telegram.api import REQUEST_FAILURES, Timings, describe, make_bot
from bot.config.schema import TelegramSettings
from bot.ops.checks.result import NETWORK_SECONDS, CheckResult, fault, ok, warning

_PRIVACY_MODE = (
    "; privacy mode is on, so in groups it gets only commands, replies and button presses"
    " (to change that, send /setprivacy to @BotFather)"
)


async def check_telegram(settings: TelegramSettings) -> CheckResult:
    bot = make_bot(settings, Timings(request=NETWORK_SECONDS))
    try:
        async with asyncio.timeout(NETWORK_SECONDS):
            await bot.initialize()
            return await _check_webhook(bot)
    except InvalidToken as error:
        return fault(describe(error, bot.token))
    except REQUEST_FAILURES as error:
        cause = describe(error, bot.token)
        return fault(f"cannot reach Telegram ({cause}); check the network and telegram.base_url")
    finally:
        await bot.shutdown()


async def _check_webhook(bot: Bot) -> CheckResult:
    found = bot.name + ("" if bot.can_read_all_group_messages else _PRIVACY_MODE)
    try:
        webhook = await bot.get_webhook_info()
    except REQUEST_FAILURES:
        return warning(f"{found}; the server did not say whether a webhook is set")
    if webhook.url:
        # Its address is left out: many hold a secret.
        return fault(
            f"a webhook takes the messages of {bot.name}; stop the program that set it,"
            " and remove it with the Bot API's deleteWebhook"
        )
    return ok(found)
