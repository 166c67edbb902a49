"""The fake's HTTP side: the Bot API's methods, and its queue of updates."""

import asyncio
import contextlib
from collections import defaultdict, deque

from aiohttp import web

from tests.support.fake_telegram import forms, rules, spec
from tests.support.fake_telegram.chats import PATIENCE, Chat, Person
from tests.support.fake_telegram.rules import RefusedError, require

_SHOWN = ("text", "entities", "caption", "caption_entities", "reply_markup")


class FakeTelegram:
    """Leaving its `async with` fails if a request broke the Bot API's specification."""

    def __init__(self, *, bot_id=123456, privacy_mode=False):
        self.token = f"{bot_id}:invented-token_for-tests"
        self.me = {"id": bot_id, "is_bot": True, "first_name": "Bot", "username": "gemerkt_bot"}
        self.privacy_mode = privacy_mode
        self.next_update_id = 1000
        self.unconfirmed = []
        self.open_presses = set()
        self.menus = {}
        self.requests = defaultdict(list)
        """Each method's parameters, call by call."""
        self.violations = []
        self.files = {}
        """By file id: the content, or a path as a server with --local gives it."""
        self._port = 0
        self._chats = {}
        self._faults = defaultdict(deque)
        self._current_poll = None
        self._changed = asyncio.Event()

    async def __aenter__(self):
        await self.listen()
        return self

    async def __aexit__(self, *exception):
        await self.go_down()
        assert not self.violations

    @property
    def url(self):
        return f"http://127.0.0.1:{self._port}"

    @property
    def config(self):
        """The section of config.toml that points the program here."""
        return f'[telegram]\ntoken = "{self.token}"\nbase_url = "{self.url}"\n'

    async def listen(self):
        """After `go_down`, on the same port again."""
        app = web.Application(client_max_size=50 * 2**20)
        app.router.add_post("/bot{token}/{method}", self._handle)
        app.router.add_get("/file/bot{token}/files/{id}", self._serve_file)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port).start()
        self._port = self._runner.addresses[0][1]

    async def go_down(self):
        await self._runner.cleanup()

    def person(self, number):
        return Person(self, self._chats.setdefault(number, Chat(number, "private")))

    def group(self, number=-1001, kind="supergroup"):
        return self._chats.setdefault(number, Chat(number, kind))

    def migrate(self, group, number, by):
        """Turn a group into a supergroup, which is returned."""
        supergroup = self.group(number)
        group.moved_to = number
        self.push(message=group.post(by.user, migrate_to_chat_id=number))
        self.push(message=supergroup.post(by.user, migrate_from_chat_id=group.number))
        return supergroup

    def upload(self, content, **fields):
        """The Bot API's object for a person's file, such as a message's `voice` or `document`."""
        file_id = f"file{len(self.files)}"
        self.files[file_id] = content
        return {"file_id": file_id, "file_unique_id": file_id} | fields

    def push(self, **update):
        self.unconfirmed.append({"update_id": self.next_update_id} | update)
        self.next_update_id += 1
        self._notify()

    def fail(self, method, *faults):
        """The next calls of the method meet these faults, one each."""
        self._faults[method].extend(faults)

    async def until(self, condition, seconds=PATIENCE):
        """Wait for a condition on the fake's state."""
        async with asyncio.timeout(seconds):
            while not condition():
                await self._changed.wait()

    async def all_confirmed(self):
        await self.until(lambda: not self.unconfirmed)

    def lets_bot_see(self, message):
        return (
            not self.privacy_mode
            or message["chat"]["type"] == "private"
            or message.get("text", "").startswith("/")
            or message.get("reply_to_message", {}).get("from") == self.me
        )

    def _notify(self):
        self._changed.set()
        self._changed = asyncio.Event()

    async def _handle(self, request):
        method = request.match_info["method"]
        parameters = await forms.parameters_of(request)
        self.requests[method].append(parameters)
        self.violations += spec.violations(method, parameters)
        self._notify()

        async def carry_out():
            result = await self._call(method, parameters)
            self._notify()
            return web.json_response({"ok": True, "result": result})

        try:
            if request.match_info["token"] != self.token:
                raise RefusedError("Unauthorized", 401)
            if self._faults[method]:
                return await self._faults[method].popleft()(request, carry_out)
            return await carry_out()
        except RefusedError as refusal:
            return web.json_response(refusal.body, status=refusal.status)

    async def _serve_file(self, request):
        if request.match_info["token"] != self.token:
            raise web.HTTPNotFound
        if self._faults["file"]:
            return await self._faults["file"].popleft()(request, None)
        return web.Response(body=self.files[request.match_info["id"]])

    def _get_file(self, file_id):
        require(file_id in self.files, "invalid file_id")
        content = self.files[file_id]
        is_local = not isinstance(content, bytes)
        require(is_local or len(content) <= 20 * 2**20, "file is too big")
        path = str(content) if is_local else f"files/{file_id}"
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": path}

    async def _call(self, method, parameters):
        match method:
            case "getMe":
                return self.me | {"can_read_all_group_messages": not self.privacy_mode}
            case "getUpdates":
                return await self._get_updates(parameters)
            case "getFile":
                return self._get_file(parameters["file_id"])
            case "sendMessage" | "sendDocument":
                return self._send_message(parameters)
            case "sendChatAction":
                self._destination(parameters)
            case "getChatMember":
                number = parameters["user_id"]
                members = self._chats[int(parameters["chat_id"])].members
                status = "member" if number in members else "left"
                return {"status": status, "user": self.person(number).user}
            case "answerCallbackQuery":
                query = parameters["callback_query_id"]
                require(query in self.open_presses, "query is too old or query ID is invalid")
                self.open_presses.remove(query)
            case "setMyCommands":
                commands, language = parameters["commands"], parameters.get("language_code", "")
                rules.check_commands(commands, language)
                self.menus[language] = [(c["command"], c["description"]) for c in commands]
            case _:
                raise RefusedError("Not Found", 404)
        return True

    async def _get_updates(self, parameters):
        if offset := parameters.get("offset"):
            self.unconfirmed = [u for u in self.unconfirmed if u["update_id"] >= offset]
        poll = self._current_poll = object()
        self._notify()
        with contextlib.suppress(TimeoutError):
            await self.until(
                lambda: self.unconfirmed or self._current_poll is not poll,
                parameters.get("timeout", 0),
            )
        if self._current_poll is not poll:
            raise RefusedError("Conflict: terminated by other getUpdates request", 409)
        return self.unconfirmed[: parameters.get("limit", 100)]

    def _send_message(self, parameters):
        chat, topic = self._destination(parameters)
        shown = {key: parameters[key] for key in _SHOWN if key in parameters}
        if file := parameters.get("document"):
            rules.check_document(file, shown.get("caption", ""), shown.get("caption_entities", []))
            shown["document"] = {"file_id": "1", "file_unique_id": "1", "file_name": file.name}
        else:
            rules.check_text(shown.get("text", ""), shown.get("entities", []))
        rules.check_keyboard(parameters.get("reply_markup", {}).get("inline_keyboard", []))
        parent = None
        if reply := parameters.get("reply_parameters"):
            parent = chat.messages.get(reply["message_id"])
            found = parent or reply.get("allow_sending_without_reply")
            require(found, "message to be replied not found")
        message = chat.post(self.me, reply_to=parent, topic=topic, **shown)
        chat.show(message, parameters)
        return message

    def _destination(self, parameters):
        chat = self._chats.get(parameters["chat_id"])
        require(chat, "chat not found")
        if chat.blocked:
            raise RefusedError("Forbidden: bot was blocked by the user", 403)
        if chat.moved_to:
            raise RefusedError(
                "Bad Request: group chat was upgraded to a supergroup chat",
                migrate_to_chat_id=chat.moved_to,
            )
        topic = parameters.get("message_thread_id")
        require(topic is None or topic in chat.topics, "message thread not found")
        require(topic not in chat.closed_topics, "TOPIC_CLOSED")
        return chat, topic
