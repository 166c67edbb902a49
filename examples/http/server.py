"""An invented heating system, for the calls in config.toml."""

import os

from aiohttp import web


def heating(token: str) -> web.Application:
    rooms = {"bath": {"now": 19.5, "target": 20}, "living": {"now": 20.5, "target": 21}}

    async def room(request: web.Request) -> web.Response:
        if request.headers.get("Authorization") != f"Bearer {token}":
            raise web.HTTPUnauthorized
        state = rooms.get(request.match_info["room"])
        if state is None:
            raise web.HTTPNotFound
        if request.method == "PUT":
            state["target"] = (await request.json())["target"]
        return web.json_response(state)

    app = web.Application()
    app.add_routes([web.get("/rooms/{room}", room), web.put("/rooms/{room}", room)])
    return app


if __name__ == "__main__":
    web.run_app(heating(os.environ["HEATING_TOKEN"]), host="127.0.0.1", port=8321)
