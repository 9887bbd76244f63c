package widgethub

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"os"
	"strings"

	"github.com/deepuq/deepuq/internal/widgetprotocol"
)

// savedOutput holds the fields of a notebook output that a placeholder needs.
type savedOutput struct {
	Data struct {
		View struct {
			ModelID string `json:"model_id"`
		} `json:"application/vnd.jupyter.widget-view+json"`
		PNG  multilineString `json:"image/png"`
		Text multilineString `json:"text/plain"`
	} `json:"data"`
	Metadata struct {
		PNG struct {
			Width int `json:"width"`
		} `json:"image/png"`
	} `json:"metadata"`
}

// multilineString is nbformat's string, which is stored whole or as a list of lines.
type multilineString string

func (s *multilineString) UnmarshalJSON(encoded []byte) error {
	var lines []string
	if json.Unmarshal(encoded, &lines) != nil {
		return json.Unmarshal(encoded, (*string)(s))
	}
	*s = multilineString(strings.Join(lines, ""))
	return nil
}

// readSavedFrames returns the static frame of each explorer in the notebook at path, by model ID.
// A kernel need not have a notebook, so a missing or malformed file gives no frames.
func readSavedFrames(path string) map[string]widgetprotocol.Frame {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	var notebook struct {
		Cells []struct {
			Outputs []savedOutput `json:"outputs"`
		} `json:"cells"`
	}
	_ = json.Unmarshal(content, &notebook) // After a type mismatch in one output, the others are still decoded.
	frames := map[string]widgetprotocol.Frame{}
	for _, cell := range notebook.Cells {
		for _, output := range cell.Outputs {
			if modelID := output.Data.View.ModelID; strings.HasPrefix(modelID, modelIDPrefix) {
				frames[modelID] = output.buildFrame()
			}
		}
	}
	return frames
}

func (o savedOutput) buildFrame() widgetprotocol.Frame {
	text := string(o.Data.Text)
	png, err := base64.StdEncoding.DecodeString(string(o.Data.PNG))
	if err != nil || len(png) == 0 {
		return widgetprotocol.Frame{HTML: "<pre>" + html.EscapeString(text) + "</pre>"}
	}
	return widgetprotocol.Frame{
		Image: widgetprotocol.Image{Data: png, Format: "png", Width: o.Metadata.PNG.Width, AltText: text},
	}
}
