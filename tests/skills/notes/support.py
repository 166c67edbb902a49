from skills.core.call import Call
from skills.language.locale import load_locale
from skills.notes.skills import note_skills

SKILLS = {skill.key: skill for skill in note_skills()}


def call_of(talk, text, **fields):
    """A request in Anna's private chat, as routing would hand it to a skill."""
    services = talk.app.services
    defaults = {
        "request": "in hand",
        "quoted": None,
        "chat": "test:anna",
        "sender": "test:anna",
        "now": talk.now,
        "language": load_locale("de"),
        "database": talk.app.database,
        "groups": services.groups,
        "worker": None,
        "tagger": services.base_model,
        "encoder": services.encoder,
    }
    return Call(text=text, **defaults | fields)


async def propose(talk, key, text):
    return await SKILLS[key].proposers[key](call_of(talk, text))


async def ask(talk, question):
    """The reply of notes.search, whatever routing would make of the question."""
    skill = SKILLS["notes.search"]
    query = await skill.arguments[0].find(call_of(talk, question))
    return (await skill.run(call_of(talk, question, args={"query": query}))).text.plain


async def save(talk, *notes, **where):
    for note in notes:
        await talk.say(f"notiz: {note}", **where)
