"""Runs Jupyter's conformance suite, jupyter_kernel_test, against the kernel named "deepuq".

The suite is a set of unittest cases that read their sample code from the class attributes below. It skips a case
whose sample is missing, and validates every message against the protocol's JSON schemas.
TestJupyterConformance in conformance_test.go registers a kernel and runs this file. To run it against an installed
kernel: python conformance.py -v
"""

import unittest
from typing import Any

import jupyter_kernel_test  # type: ignore[import-untyped]

# The suite allows 15 seconds for each reply, which a build can exceed on a loaded machine.
REPLY_TIMEOUT_SECONDS = 300
jupyter_kernel_test.TIMEOUT = REPLY_TIMEOUT_SECONDS


class DeepUQKernelTests(jupyter_kernel_test.KernelTests):  # type: ignore[misc]
    """Samples for every feature that the kernel supports. It keeps no history, and has no clear_output."""

    kernel_name = "deepuq"

    # Compared with language_info in the kernel_info_reply.
    language_name = "go"
    file_extension = ".go"

    # Must write "hello, world" to stdout, and anything to stderr.
    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "warning")'

    # Must give an error reply, with exactly one message on iopub.
    code_generate_error = 'panic("failure")'

    # Each must give an execute_result whose text/plain is "result".
    code_execute_result = (
        {"code": "1 + 2", "result": "3"},
        {"code": "kept := []int{1, 2}\nkept", "result": "[1, 2]"},
        {"code": "len(kept)", "result": "2"},
    )

    # Each must give one display_data that has the MIME type.
    code_display_data = (
        {"code": 'gonbui.DisplayHTML("<b>bold</b>")', "mime": "text/html"},
        {"code": 'gonbui.DisplayMarkdown("**bold**")', "mime": "text/markdown"},
    )

    # The cursor is at the end of "text", and the matches must be exactly these.
    completion_samples = (
        {"text": "strings.ToUp", "matches": {"ToUpper", "ToUpperSpecial"}},
        {"text": "point := image.Point{}\npoint.X", "matches": {"X"}},
    )

    # The cursor is at the end, and the reply must have found something.
    code_inspect_sample = "math.Sqrt("

    # Must give a "page" payload.
    code_page_something = "math.Sqrt?"

    # The three answers to an is_complete_request.
    complete_code_samples = ("x := 1", "func f() {\n}")
    incomplete_code_samples = ("for {", "x := 1 +")
    invalid_code_samples = ("x := )",)

    def execute_helper(
        self, code: str, timeout: int = REPLY_TIMEOUT_SECONDS, **options: bool
    ) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """Sends an execute_request as the suite does, whose own default timeout is bound at import."""
        return super().execute_helper(code, timeout=timeout, **options)


if __name__ == "__main__":
    unittest.main()
