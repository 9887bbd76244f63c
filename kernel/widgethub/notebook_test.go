package widgethub

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const savedNotebook = `{"cells": [{"cell_type": "markdown"}, {"outputs": [
	{"data": {"text/plain": 3}},
	{"data": {"application/vnd.jupyter.widget-view+json": {"model_id": "python"}}},
	{"data": {"application/vnd.jupyter.widget-view+json": {"model_id": "deepuq-A"}, "image/png": "UE5H\n",
		"text/plain": ["Figure"]}, "metadata": {"image/png": {"width": 400}}},
	{"data": {"application/vnd.jupyter.widget-view+json": {"model_id": "deepuq-B"}, "text/plain": ["<b>\n", "2"]}}
]}]}`

func TestSavedExplorersGetPlaceholders(t *testing.T) {
	path := filepath.Join(t.TempDir(), "saved.ipynb")
	require.NoError(t, os.WriteFile(path, []byte(savedNotebook), 0o600))
	states := newTestHub(t, path).requestStates()
	assert.Equal(t, []byte("PNG"), states["deepuq-A-image"]["value"])
	assert.Equal(t, "400", states["deepuq-A-image"]["width"])
	assert.Equal(t, restartNotice, states["deepuq-A-status"]["value"])
	assert.Equal(t, "<pre>&lt;b&gt;\n2</pre>", states["deepuq-B-text"]["value"])
	assert.NotContains(t, states, "python")
}

func TestMissingNotebookGivesNoPlaceholders(t *testing.T) {
	assert.Empty(t, newTestHub(t, filepath.Join(t.TempDir(), "missing.ipynb")).requestStates())
}
