"""The wire formats that the harnesses speak."""

import json
import uuid
from dataclasses import replace


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def as_text(arguments):
    """Arguments that are text already go on the wire as they are."""
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


class Anthropic:
    path = "/messages"

    @staticmethod
    def turn(request):
        return sum(message["role"] == "assistant" for message in request["messages"])

    @staticmethod
    def error(fail):
        return {"type": "error", "error": {"type": fail.kind, "message": fail.message}}

    @staticmethod
    def whole(request, say):
        blocks = [{"type": "thinking", "thinking": say.thinking, "signature": "c2ln"}] * bool(say.thinking)
        blocks += [{"type": "text", "text": say.text}] * bool(say.text)
        offered = {tool["name"].rpartition("__")[2]: tool["name"] for tool in request.get("tools", [])}
        for name, arguments in say.calls:
            call = {"id": new_id("toolu"), "name": offered.get(name, name), "input": arguments}
            blocks.append({"type": "tool_use", **call})
        return {
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": say.model or request["model"],
            "content": blocks,
            "stop_reason": say.stop_reason or ("tool_use" if say.calls else "end_turn"),
            "usage": {
                "input_tokens": say.tokens - say.cached,
                "cache_read_input_tokens": say.cached,
                "output_tokens": 100,
            }
            if say.billed
            else {"input_tokens": 0, "output_tokens": 0},
        }

    @classmethod
    def stream(cls, request, say):
        message = cls.whole(request, say)
        opening = {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": int(say.billed)}}
        yield {"type": "message_start", "message": message | opening}
        for index, block in enumerate(message["content"]):
            if block["type"] == "tool_use":
                empty, deltas = {"input": {}}, [{"type": "input_json_delta", "partial_json": as_text(block["input"])}]
            else:
                key = block["type"]
                empty, deltas = {key: ""}, [{"type": f"{key}_delta", key: piece} for piece in say.pieces(block[key])]
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
        yield {"type": "message_stop"}


class Chat:
    """OpenAI's, which vLLM and llama.cpp speak too."""

    path = "/chat/completions"
    turn = Anthropic.turn

    @staticmethod
    def error(fail):
        return {"error": {"type": fail.kind, "code": fail.kind, "message": fail.message, **fail.more}}

    @staticmethod
    def whole(request, say):
        calls = [
            {"id": new_id("call"), "type": "function", "function": {"name": name, "arguments": as_text(arguments)}}
            for name, arguments in say.calls
        ]
        message = {"role": "assistant", "content": say.text or None, "tool_calls": calls or None}
        reasons = {"refusal": "content_filter", "max_tokens": "length", "error": "error"}
        reason = reasons.get(say.stop_reason, "tool_calls" if calls else "stop")
        whole = {
            "id": new_id("chat"),
            "object": "chat.completion",
            "model": say.model or request["model"],
            "choices": [
                {"index": 0, "message": message | {"reasoning_content": say.thinking}, "finish_reason": reason}
            ],
            "usage": {
                "prompt_tokens": say.tokens,
                "prompt_tokens_details": {"cached_tokens": say.cached},
                "completion_tokens": 100,
                "total_tokens": say.tokens + 100,
            },
        }
        return {key: value for key, value in whole.items() if say.billed or key != "usage"}

    @classmethod
    def stream(cls, request, say):
        """It has usage only where that is asked for."""
        whole = cls.whole(request, say)
        about = {"id": whole["id"], "object": "chat.completion.chunk", "created": 0, "model": whole["model"]}
        [choice] = whole["choices"]
        deltas = [{"role": "assistant"}, *({"reasoning_content": each} for each in say.pieces(say.thinking) if each)]
        deltas += [{"content": each} for each in say.pieces(say.text) if each]
        deltas += [
            {"tool_calls": [call | {"index": n}]} for n, call in enumerate(choice["message"]["tool_calls"] or [])
        ]
        for delta in deltas:
            yield about | {"choices": [{"index": 0, "delta": delta}], "obfuscation": new_id("")[:6]}
        yield about | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
        if request.get("stream_options", {}).get("include_usage") and say.billed:
            yield about | {"choices": [], "usage": whole["usage"]}
        yield "[DONE]"


class Responses:
    path = "/responses"
    error = Chat.error

    @staticmethod
    def turn(request):
        return sum(item.get("type") == "reasoning" for item in request["input"] if isinstance(item, dict))

    @classmethod
    def whole(cls, request, say):
        events = list(cls.stream(request, say))
        output = [event["item"] for event in events if event["type"] == "response.output_item.done"]
        about = {"object": "response", "created_at": 0, "status": "completed", "model": request["model"]}
        return about | events[-1]["response"] | {"output": output}

    @staticmethod
    def stream(request, say):
        summary = [{"type": "summary_text", "text": say.thinking}] * bool(say.thinking)
        items = [{"type": "reasoning", "id": new_id("rs"), "summary": summary, "encrypted_content": "c2ln"}]
        if say.text:
            content = [{"type": "output_text", "text": say.text}]
            items.append({"type": "message", "id": new_id("msg"), "role": "assistant", "content": content})
        for name, arguments in say.calls:
            call = {"namespace": "mcp__env", "name": name, "call_id": new_id("call"), "arguments": as_text(arguments)}
            items.append({"type": "function_call", **call})
        usage = {"input_tokens": say.tokens, "output_tokens": 100, "total_tokens": say.tokens + 100}
        response = {"id": new_id("resp"), "usage": usage | {"input_tokens_details": {"cached_tokens": say.cached}}}
        if not say.billed:
            items, response = items[1:], {"id": response["id"]}
        headers = {"headers": {"openai-model": say.model}} if say.model else {}
        yield {"type": "response.created", "response": {"id": response["id"], **headers}}
        if say.stop_reason == "refusal":
            yield {"type": "response.failed", "response": {"error": {"code": "cyber_policy", "message": "Refused."}}}
            return
        if say.drip:
            yield {"type": "response.output_item.added", "item": items[0] | {"summary": []}}
            for piece in say.pieces(say.thinking):
                about = {"item_id": items[0]["id"], "summary_index": 0, "delta": piece}
                yield {"type": "response.reasoning_summary_text.delta", **about}
        yield from ({"type": "response.output_item.done", "item": item} for item in items)
        if say.stop_reason == "max_tokens":
            cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
            yield {"type": "response.incomplete", "response": response | cut}
        elif say.stop_reason == "error":
            failed = {"status": "failed", "error": {"code": "server_error", "message": "The upstream failed."}}
            yield {"type": "response.failed", "response": response | failed}
        else:
            yield {"type": "response.completed", "response": response}


class Gemini:
    path = ":generateContent"

    @staticmethod
    def turn(request):
        return sum(content.get("role") == "model" for content in request["contents"])

    @staticmethod
    def error(fail):
        return {"error": {"code": fail.status, "message": fail.message, "status": fail.kind, **fail.more}}

    @staticmethod
    def whole(request, say):
        parts = [{"text": say.thinking, "thought": True}] * bool(say.thinking) + [{"text": say.text}] * bool(say.text)
        parts += [{"functionCall": {"name": name, "args": arguments}} for name, arguments in say.calls]
        reason = {"refusal": "SAFETY", "max_tokens": "MAX_TOKENS"}.get(say.stop_reason, "STOP")
        whole = {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}],
            "usageMetadata": {
                "promptTokenCount": say.tokens,
                "candidatesTokenCount": 100,
                "totalTokenCount": say.tokens + 100,
            },
        }
        return whole if say.billed else whole | {"usageMetadata": {}}


class GeminiStream(Gemini):
    """Gemini CLI's. The address asks for the stream, and its events have no names."""

    path = ":streamGenerateContent"

    @classmethod
    def stream(cls, request, say):
        declared = (each["name"] for tool in request.get("tools", []) for each in tool["functionDeclarations"])
        offered = {name.removeprefix("mcp_env_"): name for name in declared}
        calls = [(offered.get(name, name), arguments) for name, arguments in say.calls]
        yield cls.whole(request, replace(say, calls=calls))


class Ollama:
    path = "/api/chat"
    turn = Anthropic.turn

    @staticmethod
    def error(fail):
        return {"error": fail.message}

    @staticmethod
    def whole(request, say):
        """It counts the history that it has kept, and says nothing of the rest."""
        calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in say.calls]
        room = request.get("options", {}).get("num_ctx", 4096)
        return {
            "model": request["model"],
            "message": {"role": "assistant", "content": say.text, "thinking": say.thinking, "tool_calls": calls},
            "done": True,
            "done_reason": "length" if say.stop_reason == "max_tokens" else "stop",
            "prompt_eval_count": min(say.tokens * (1 + Ollama.turn(request)), room - room % say.tokens),
            "eval_count": 100,
        }


DIALECTS = [Anthropic, Chat, Responses, Gemini, GeminiStream, Ollama]
