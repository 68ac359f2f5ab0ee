"""The three wire formats that the harnesses speak."""

import json
import uuid


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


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
        for name, arguments in say.calls:
            blocks.append({"type": "tool_use", "id": new_id("toolu"), "name": f"mcp__env__{name}", "input": arguments})
        return {
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": blocks,
            "stop_reason": say.stop_reason or ("tool_use" if say.calls else "end_turn"),
            "usage": {"input_tokens": 1000, "output_tokens": 100},
        }

    @classmethod
    def stream(cls, request, say):
        message = cls.whole(request, say)
        yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
        for index, block in enumerate(message["content"]):
            if block["type"] == "tool_use":
                empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            else:
                key = block["type"]
                empty, delta = {key: ""}, {"type": f"{key}_delta", key: block[key]}
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
        yield {"type": "message_stop"}


class Chat:
    path = "/chat/completions"
    turn = Anthropic.turn

    @staticmethod
    def error(fail):
        return {"error": {"type": fail.kind, "code": fail.kind, "message": fail.message, **fail.more}}

    @staticmethod
    def whole(request, say):
        calls = [
            {"id": new_id("call"), "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for name, arguments in say.calls
        ]
        message = {"role": "assistant", "content": say.text or None, "tool_calls": calls or None}
        reason = "content_filter" if say.stop_reason == "refusal" else "tool_calls" if calls else "stop"
        return {
            "id": new_id("chat"),
            "object": "chat.completion",
            "model": request["model"],
            "choices": [
                {"index": 0, "message": message | {"reasoning_content": say.thinking}, "finish_reason": reason}
            ],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100},
        }


class Responses:
    path = "/responses"
    error = Chat.error

    @staticmethod
    def turn(request):
        return sum(item.get("type") == "reasoning" for item in request["input"])

    @staticmethod
    def stream(request, say):
        summary = [{"type": "summary_text", "text": say.thinking}] * bool(say.thinking)
        items = [{"type": "reasoning", "id": new_id("rs"), "summary": summary, "encrypted_content": "c2ln"}]
        if say.text:
            content = [{"type": "output_text", "text": say.text}]
            items.append({"type": "message", "id": new_id("msg"), "role": "assistant", "content": content})
        for name, arguments in say.calls:
            call = {
                "namespace": "mcp__env",
                "name": name,
                "call_id": new_id("call"),
                "arguments": json.dumps(arguments),
            }
            items.append({"type": "function_call", **call})
        response = {"id": new_id("resp"), "usage": {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}}
        yield {"type": "response.created", "response": {"id": response["id"]}}
        if say.stop_reason == "refusal":
            yield {"type": "response.failed", "response": {"error": {"code": "cyber_policy", "message": "Refused."}}}
            return
        yield from ({"type": "response.output_item.done", "item": item} for item in items)
        yield {"type": "response.completed", "response": response}


DIALECTS = [Anthropic, Chat, Responses]
