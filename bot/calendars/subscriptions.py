"""Who sees a feed, and who gets the lead time that the operator has set for it.

Each chat is given that lead time once, as a reminder of its own. If it cancels that, it stays off.
"""

from datetime import datetime

from bot.config.calendar_schema import FeedSettings
from bot.config.schema import Settings
from bot.people.access import Access
from bot.people.links import Links
from skills.core.message import Address
from skills.core.storage import OWN, Store, Table
from skills.reminders import store
from skills.reminders.store import Reminder

TABLES = (Table("feed_subscriptions", moves_with_chat=True, personal=OWN),)


def may_see(access: Access, feed: FeedSettings, address: Address, *, group: bool) -> bool:
    if not access.is_member(address.sender, address.chat):
        return False
    if feed.only_for is None:
        return True
    # A pattern for people must not open the feed to their groups.
    if group:
        return address.chat in map(access.current_id, feed.only_for)
    return access.is_among(address.sender, tuple(feed.only_for))


def addresses(links: Links, person: str, chat: str) -> list[Address]:
    return [links.address(person, chat, [account]) for account in links.accounts_of(person)]


async def update(
    database: Store, settings: Settings, access: Access, links: Links, now: datetime
) -> None:
    """Add the reminders that the config calls for, and remove those that it no longer does."""
    feeds = [feed for feed in settings.calendar.feeds if feed.lead]
    rows = await database.rows("SELECT chat, feed, leads, sender FROM feed_subscriptions")
    if not (feeds or rows):
        return
    people = await database.rows(
        "SELECT private_chat AS chat, sender, zone, 0 AS is_group FROM people"
        " WHERE private_chat IS NOT NULL UNION ALL SELECT chat, sender, NULL, 1 FROM members"
    )
    wanted: dict[tuple[str, str, str], dict[str, Reminder]] = {}
    for feed in feeds:
        for chat, account, zone, group in people:
            sender = links.person_of(account)
            ways = addresses(links, sender, chat)
            # Otherwise the members of every group would get it twice.
            is_addressed = feed.only_for or not group
            if is_addressed and any(may_see(access, feed, way, group=group) for way in ways):
                wanted.setdefault((chat, feed.key, feed.lead), {})[sender] = Reminder(
                    chat=chat,
                    thread="",
                    sender=sender,
                    request=feed.key,
                    text=feed.name,
                    due=now.timestamp(),
                    send_at=now.timestamp(),
                    came_at=now.timestamp(),
                    # "lieber Freitag" must not take it for the one that was just set.
                    changed_at=0,
                    zone=zone or settings.timezone,
                    leads=feed.lead,
                    feed=feed.key,
                )
    given = {(chat, feed, leads): sender for chat, feed, leads, sender in rows}
    # A reminder is sent only while its sender has access, so a group's may need another member.
    kept = {key for key, sender in given.items() if sender in wanted.get(key, ())}
    if kept == given.keys() == wanted.keys():
        return
    async with database.transaction() as writer:
        for table in ("reminders", "feed_subscriptions"):
            await writer.execute_many(
                f"DELETE FROM {table} WHERE chat = ? AND feed = ?",
                [key[:2] for key in given.keys() - kept],
            )
        for key in wanted.keys() - kept:
            reminder = next(iter(wanted[key].values()))
            await store.save(writer, reminder)
            await writer.execute(
                "INSERT INTO feed_subscriptions (chat, feed, leads, sender) VALUES (?, ?, ?, ?)",
                *(*key, reminder.sender),
            )
