"""The part of a sync that nio gets to see.

nio needs to know who is in which room, which rooms are encrypted, and the keys. It raises on
some malformed events and overlooks others, such as a member who leaves with an odd display name.
So it gets just those facts, in a known shape, and the channel reads the timelines itself.
"""

from bot.channels.matrix.events import Json, object_at, objects_at, text_at

_PASSED_ON = ("next_batch", "device_lists", "device_one_time_keys_count")


def screen_sync(body: Json) -> Json:
    joined = object_at(body, "rooms", "join")
    to_device = objects_at(object_at(body, "to_device"), "events")
    return {key: body[key] for key in _PASSED_ON if key in body} | {
        "rooms": {"join": {room: {"state": {"events": _state(joined[room])}} for room in joined}},
        "to_device": {"events": list(filter(_is_olm_message, to_device))},
    }


def _state(room: Json) -> list[Json]:
    return [
        {
            "type": event["type"],
            "state_key": event["state_key"],
            "event_id": text_at(event, "event_id"),
            "sender": text_at(event, "sender"),
            "origin_server_ts": 0,
            "content": content,
        }
        for section in ("state", "timeline")
        for event in objects_at(object_at(room, section), "events")
        if (content := _state_content(event))
    ]


def _state_content(event: Json) -> Json | None:
    kind, key, content = event.get("type"), event.get("state_key"), object_at(event, "content")
    if kind == "m.room.encryption" and key == "":
        return {"algorithm": "m.megolm.v1.aes-sha2"}
    if kind == "m.room.member" and isinstance(key, str):
        membership = text_at(content, "membership")
        return {
            "membership": membership if membership in ("invite", "join") else "leave",
            "displayname": text_at(content, "displayname") or None,
        }
    return None


def _is_olm_message(event: Json) -> bool:
    content = object_at(event, "content")
    return (
        event.get("type") == "m.room.encrypted"
        and content.get("algorithm") == "m.olm.v1.curve25519-aes-sha2"
        and bool(text_at(content, "sender_key") and object_at(content, "ciphertext"))
    )
