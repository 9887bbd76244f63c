// Package jupyter implements the wire format of Jupyter's messaging protocol, over ZeroMQ.
package jupyter

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// ProtocolVersion is the version of the messaging protocol.
const ProtocolVersion = "5.3"

// delimiter separates a message's routing identities from its signature.
const delimiter = "<IDS|MSG>"

// sessionID identifies this process in the headers of its messages.
var sessionID = rand.Text()

// Message is a Jupyter message. Its JSON parts stay encoded, so that forwarding does not change them.
type Message struct {
	// Type and ID are copies of the header's msg_type and msg_id, and ParentID of the parent header's msg_id.
	Type, ID, ParentID string

	Identities                              [][]byte
	Header, ParentHeader, Metadata, Content json.RawMessage
	Buffers                                 [][]byte
}

type header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// Object is a JSON object.
type Object = map[string]any

// EncodeJSON encodes a value that has no channel, function, NaN or cycle.
func EncodeJSON(value any) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// NewMessage returns a message that has no parent.
func NewMessage(messageType string, content any) *Message {
	id := rand.Text()
	const dateLayout = "2006-01-02T15:04:05.000000Z"
	date := time.Now().UTC().Format(dateLayout)
	return &Message{
		Type:         messageType,
		ID:           id,
		Header:       EncodeJSON(header{id, messageType, sessionID, "kernel", date, ProtocolVersion}),
		ParentHeader: json.RawMessage("{}"),
		Metadata:     json.RawMessage("{}"),
		Content:      EncodeJSON(content),
	}
}

// WithParent returns a copy of m that responds to parent, and is routed to parent's sender.
func (m *Message) WithParent(parent *Message) *Message {
	child := *m
	child.ParentID = parent.ID
	child.ParentHeader = parent.Header
	child.Identities = parent.Identities
	return &child
}

func computeSignature(key []byte, parts [][]byte) []byte {
	if len(key) == 0 {
		return nil // The protocol defines an empty key as disabling authentication.
	}
	mac := hmac.New(sha256.New, key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (m *Message) encodeFrames(key []byte) [][]byte {
	parts := [][]byte{m.Header, m.ParentHeader, m.Metadata, m.Content}
	return slices.Concat(m.Identities, [][]byte{[]byte(delimiter), computeSignature(key, parts)}, parts, m.Buffers)
}

var (
	errMalformed = errors.New("malformed message")
	errSignature = errors.New("invalid message signature")
)

func decodeFrames(frames [][]byte, key []byte) (*Message, error) {
	const signedPartCount = 4
	index := slices.IndexFunc(frames, func(frame []byte) bool { return bytes.Equal(frame, []byte(delimiter)) })
	if index < 0 || len(frames) < index+2+signedPartCount {
		return nil, errMalformed
	}
	signature, parts := frames[index+1], frames[index+2:]
	if len(key) > 0 && !hmac.Equal(signature, computeSignature(key, parts[:signedPartCount])) {
		return nil, errSignature
	}
	var own, parent header
	if json.Unmarshal(parts[0], &own) != nil || json.Unmarshal(parts[1], &parent) != nil || !json.Valid(parts[3]) {
		return nil, errMalformed
	}
	return &Message{
		Type: own.Type, ID: own.ID, ParentID: parent.ID,
		Identities: frames[:index],
		Header:     parts[0], ParentHeader: parts[1], Metadata: parts[2], Content: parts[3],
		Buffers: parts[signedPartCount:],
	}, nil
}
