"""Retries, the deadline, pauses and alerts."""

import asyncio

import pytest

from bot.llm.client import (
    ATTEMPTS,
    FAILURES_BEFORE_PAUSE,
    FIRST_PAUSE,
    LONGEST_PAUSE,
    LONGEST_RETRY_WAIT,
)
from skills.core.llm import Completion, Usage
from tests.support.providers import error, gemini_error
from tests.support.scripted_llm import ScriptedLlm

HELP = {"skill": "help"}
NOT_ASKED = Completion(None, Usage(calls=0))


@pytest.mark.parametrize("status", [408, 429, 500, 503])
async def test_a_passing_fault_is_retried(llm, ask, status):
    llm.fail(status)
    llm.answer(HELP)
    assert await ask() == Completion(HELP, Usage(2, 100, 10))


async def test_a_dropped_connection_is_retried(llm, ask):
    llm.disconnect()
    llm.answer(HELP)
    assert (await ask()).data == HELP


async def test_the_sdk_adds_no_retries_of_its_own(llm, ask):
    llm.respond("<html>Bad gateway</html>", status=502, times=20)
    assert await ask() == Completion(None, Usage(calls=ATTEMPTS))
    assert len(llm.requests) == ATTEMPTS


async def test_an_endpoint_that_is_down_gives_no_answer(connect):
    async with ScriptedLlm() as stopped:
        ask = connect(base_url=stopped.base_url)
    assert await ask() == Completion(None, Usage(calls=ATTEMPTS))


@pytest.mark.parametrize(
    ("header", "wait"),
    [
        ("2", 2),
        ("3600", LONGEST_RETRY_WAIT),
        ("-5", 0),
        ("Fri, 01 Jan 2100 00:00:00 GMT", LONGEST_RETRY_WAIT),
        ("soon", pytest.approx(0.3, abs=0.2)),
        ("nan", pytest.approx(0.3, abs=0.2)),
    ],
)
async def test_retry_after_is_honoured_up_to_a_cap(llm, ask, time, header, wait):
    llm.fail(429, headers={"Retry-After": header})
    await ask()
    assert time.waits == [wait]


async def test_a_wait_that_would_outlast_the_deadline_is_not_begun(llm, connect, time):
    llm.fail(429, headers={"Retry-After": "9"})
    assert await connect(timeout=8)() == Completion(None, Usage(calls=1))
    assert time.waits == []


async def test_a_silent_endpoint_is_given_up_and_then_left_alone(llm, connect):
    llm.hang(times=10)
    ask = connect(timeout=0.1)
    for _ in range(FAILURES_BEFORE_PAUSE):
        assert await ask() == Completion(None, Usage(calls=1))
    assert await ask() == NOT_ASKED


@pytest.mark.parametrize(
    ("status", "code", "alert"),
    [
        (401, "invalid_api_key", "HTTP 401"),
        (402, None, "HTTP 402"),
        (404, "model_not_found", "HTTP 404"),
        (429, "insufficient_quota", "HTTP 429 insufficient_quota"),
        (200, 402, "HTTP 402"),
    ],
)
async def test_a_refusal_alerts_and_pauses_without_a_retry(llm, ask, status, code, alert):
    llm.fail(status, code=code)
    assert await ask() == Completion(None, Usage(calls=1), alert)
    assert await ask() == NOT_ASKED
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (gemini_error("API key not valid. Please pass a valid API key."), "invalid_api_key"),
        (gemini_error("API key expired. Please renew the API key."), "invalid_api_key"),
        (gemini_error("User location is not supported for the API use."), "unsupported_location"),
        (
            error("Your credit balance is too low to access the Anthropic API."),
            "insufficient_quota",
        ),
        (error("You have reached your specified API usage limits."), "insufficient_quota"),
    ],
)
async def test_a_refusal_sent_as_400_alerts_and_pauses_too(llm, ask, body, cause):
    llm.respond(body, status=400)
    assert await ask() == Completion(None, Usage(calls=1), f"HTTP 400 {cause}")
    assert await ask() == NOT_ASKED


async def test_a_senders_words_in_an_error_pause_nothing(llm, ask):
    llm.fail(400, "Cannot process: API key not valid")
    llm.answer(HELP)
    assert (await ask("API key not valid")).alert is None
    assert (await ask()).data == HELP


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("status", [200, 307, 400, 429, 500])
async def test_an_endless_response_is_dropped_at_the_limit(
    llm, connect, caplog, status, compressed
):
    llm.flood(status=status, compressed=compressed, headers={"Location": "/", "Retry-After": "1"})
    llm.answer(HELP)
    ask = connect(timeout=5)
    assert await ask() == Completion(None, Usage(calls=1))
    assert "over 1,000,000 bytes" in caplog.text
    assert (await ask()).data == HELP


async def test_each_outage_alerts_once(llm, ask, time):
    llm.fail(401, times=2)
    llm.answer(HELP)
    llm.fail(401)
    alerts = []
    for _ in range(4):
        alerts.append((await ask()).alert)
        time.now += LONGEST_PAUSE
    assert alerts == ["HTTP 401", None, None, "HTTP 401"]


async def test_messages_refused_side_by_side_alert_once(llm, ask):
    llm.fail(401, times=5)
    completions = await asyncio.gather(*(ask() for _ in range(5)))
    assert [c.alert for c in completions if c.alert] == ["HTTP 401"]


async def test_pauses_grow_to_a_limit_and_end_with_an_answer(llm, ask, time):
    llm.fail(402, times=7)
    await ask()
    for pause in (60, 120, 240, 480, 900, 900, 900):
        time.now += pause - 1
        assert await ask() == NOT_ASKED
        time.now += 1
        assert (await ask()).usage.calls == 1
    llm.answer(HELP)
    assert (await ask()).data == HELP


async def test_one_message_tries_after_a_pause_and_may_be_cancelled(llm, ask, time):
    llm.fail(401)
    llm.hang()
    llm.answer(HELP)
    await ask()
    time.now += FIRST_PAUSE
    trial = asyncio.create_task(ask())
    await llm.hanging.wait()
    assert await ask() == NOT_ASKED
    trial.cancel()
    with pytest.raises(asyncio.CancelledError):
        await trial
    time.now += LONGEST_PAUSE
    assert (await ask()).data == HELP


@pytest.mark.parametrize("status", [400, 403, 413])
async def test_rejected_messages_do_not_cost_others_the_model(llm, ask, status):
    llm.fail(status, times=FAILURES_BEFORE_PAUSE)
    llm.answer(HELP)
    for _ in range(FAILURES_BEFORE_PAUSE):
        assert await ask() == Completion(None, Usage(calls=1))
    assert (await ask()).data == HELP


async def test_failures_between_answers_do_not_add_up(llm, ask):
    for _ in range(FAILURES_BEFORE_PAUSE + 1):
        llm.fail(500, times=ATTEMPTS)
        llm.answer(HELP)
        assert (await ask()).data is None
        assert (await ask()).data == HELP
