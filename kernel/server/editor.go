package server

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/completion"
	"github.com/deepuq/deepuq/kernel/internal/jupyter"
	"github.com/deepuq/deepuq/kernel/internal/session"
)

// serveEditorQueue answers completion and inspection requests, also while a cell runs.
func (k *kernel) serveEditorQueue(ctx context.Context) {
	for request := range k.editorQueue {
		k.reportBusy(request, func() { sendReply(k.channels.Shell, request, k.answerEditorRequest(ctx, request)) })
	}
}

func (k *kernel) answerEditorRequest(ctx context.Context, request *jupyter.Message) jupyter.Object {
	var content struct {
		Code string
		// CursorPosition counts code points.
		CursorPosition int `json:"cursor_pos"`
	}
	if err := json.Unmarshal(request.Content, &content); err != nil {
		return newErrorContent(err, nil)
	}
	runes := []rune(content.Code)
	cursor := len(string(runes[:min(max(content.CursorPosition, 0), len(runes))]))

	// An error, such as an import that does not compile, only means that there is nothing to offer.
	if request.Type == "inspect_request" {
		text, _ := k.inspectCode(ctx, content.Code, cursor)
		data := jupyter.Object{}
		if text != "" {
			data["text/plain"] = text
		}
		return jupyter.Object{"found": text != "", "data": data, "metadata": jupyter.Object{}}
	}
	matches, start := []completion.Match{}, cursor
	_ = k.withAnalyzer(ctx, func(analyze completion.Analyzer) (err error) {
		matches, start, err = completion.Complete(analyze, content.Code, cursor)
		return err
	})
	return newCompletionContent(
		matches,
		utf8.RuneCountInString(content.Code[:start]),
		utf8.RuneCountInString(content.Code[:cursor]),
	)
}

func newCompletionContent(matches []completion.Match, start, end int) jupyter.Object {
	texts, descriptions := []string{}, []jupyter.Object{}
	for _, match := range matches {
		texts = append(texts, match.Text)
		descriptions = append(descriptions, jupyter.Object{
			"text": match.Text, "type": match.Kind, "signature": match.Signature, "start": start, "end": end,
		})
	}
	return jupyter.Object{
		"matches": texts, "cursor_start": start, "cursor_end": end,
		"metadata": jupyter.Object{"_jupyter_types_experimental": descriptions},
	}
}

func (k *kernel) inspectCode(ctx context.Context, code string, cursor int) (text string, err error) {
	err = k.withAnalyzer(ctx, func(analyze completion.Analyzer) (err error) {
		text, err = completion.Inspect(analyze, code, cursor)
		return err
	})
	return text, err
}

// withAnalyzer calls use while it holds the session.
func (k *kernel) withAnalyzer(ctx context.Context, use func(completion.Analyzer) error) error {
	client, err := k.startGoNB()
	if err != nil {
		return err
	}
	k.sessionMutex.Lock()
	defer k.sessionMutex.Unlock()
	return callRecovering(func() error {
		return use(func(cell *cellsyntax.Cell) (*session.Analysis, error) {
			return k.session.Analyze(ctx, cell, k.settings.newBuildConfig(client))
		})
	})
}

// checkCompleteness returns the content of an is_complete_reply, which a console uses to decide what Enter does.
func checkCompleteness(code string) jupyter.Object {
	if cellsyntax.IsCellMagic(code) {
		if strings.HasSuffix(code, "\n") {
			return jupyter.Object{"status": "complete"}
		}
		return jupyter.Object{"status": "incomplete", "indent": ""}
	}
	cell, err := cellsyntax.Parse("console", code)
	depth := len(cellsyntax.FindOpenBrackets(cellsyntax.ScanTokens(cell.Text)))
	diagnostics, _ := errors.AsType[cellsyntax.Diagnostics](err)
	switch {
	case err == nil:
		return jupyter.Object{"status": "complete"}
	case depth > 0 || diagnostics[0].Message == cellsyntax.UnexpectedEndMessage:
		return jupyter.Object{"status": "incomplete", "indent": strings.Repeat("\t", depth)}
	}
	return jupyter.Object{"status": "invalid"}
}
