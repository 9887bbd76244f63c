package server

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/deepuq/deepuq/kernel/internal/jupyter"
	"github.com/deepuq/deepuq/kernel/widgethub"
)

// executeOptions is the content of an execute_request.
type executeOptions struct {
	Code         string `json:"code"`
	Silent       bool   `json:"silent"`
	StoreHistory bool   `json:"store_history"`
	AllowStdin   bool   `json:"allow_stdin"`
	StopOnError  bool   `json:"stop_on_error"`
}

var errInterrupted = errors.New("the cell was interrupted")

func (k *kernel) serveExecuteQueue(ctx context.Context) {
	for request := range k.executeQueue {
		var aborted []*jupyter.Message
		k.reportBusy(request, func() {
			reply, abortsQueue := k.executeRequest(ctx, request)
			if abortsQueue {
				aborted = k.drainExecuteQueue()
			}
			sendReply(k.channels.Shell, request, reply)
		})
		for _, request := range aborted {
			k.reportBusy(request, func() { sendReply(k.channels.Shell, request, jupyter.Object{"status": "aborted"}) })
		}
	}
}

// drainExecuteQueue removes the queued requests, and those that Run All is still sending. It runs before the failed
// request's reply, so a client that waits for each reply loses nothing.
func (k *kernel) drainExecuteQueue() (requests []*jupyter.Message) {
	const quietPeriod = 100 * time.Millisecond
	for {
		select {
		case request := <-k.executeQueue:
			requests = append(requests, request)
		case <-time.After(quietPeriod):
			return requests
		}
	}
}

func (k *kernel) executeRequest(
	ctx context.Context,
	request *jupyter.Message,
) (reply jupyter.Object, abortsQueue bool) {
	e := &execution{kernel: k, request: request, executeOptions: executeOptions{StoreHistory: true, StopOnError: true}}
	if err := json.Unmarshal(request.Content, &e.executeOptions); err != nil {
		return newErrorContent(err, nil), false
	}
	if e.StoreHistory && !e.Silent {
		k.executionCount++
	}
	e.ctx, e.interrupt = context.WithCancel(ctx)
	defer e.interrupt()
	k.setRunning(e)
	defer k.setRunning(nil)
	e.publishOutput("execute_input", jupyter.Object{"code": e.Code, "execution_count": k.executionCount})

	var metadata struct {
		CellID       string   `json:"cellId"`
		DeletedCells []string `json:"deletedCells"`
	}
	_ = json.Unmarshal(request.Metadata, &metadata) // Only some front ends send these fields.
	k.hub.StartCell(widgethub.Cell{ID: metadata.CellID, DeletedIDs: metadata.DeletedCells, Interactive: e.AllowStdin})
	err := e.runCell()
	k.hub.EndCell()

	k.sessionMutex.Lock()
	defer k.sessionMutex.Unlock()
	k.session.DeleteUnusedFiles()
	if err == nil {
		// An interrupt that came too late to stop this cell still stops those after it.
		return jupyter.Object{
			"execution_count": k.executionCount, "user_expressions": jupyter.Object{}, "payload": e.listPayloads(),
		}, e.ctx.Err() != nil
	}
	if e.ctx.Err() != nil {
		err = errInterrupted
	}
	reply = newErrorContent(err, k.session)
	e.publishOutput(
		"error",
		jupyter.Object{"ename": reply["ename"], "evalue": reply["evalue"], "traceback": reply["traceback"]},
	)
	reply["execution_count"] = k.executionCount
	return reply, e.StopOnError && !e.Silent
}

func (k *kernel) setRunning(e *execution) {
	k.statusMutex.Lock()
	defer k.statusMutex.Unlock()
	k.running = e
}

func (k *kernel) interruptCell() {
	k.statusMutex.Lock()
	defer k.statusMutex.Unlock()
	if k.running != nil {
		k.running.interrupt()
	}
}
