package providers

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
	"github.com/holdfast-iac/holdfast/tests/internal/page"
)

func TestCookbookOnPostgreSQL(t *testing.T) {
	s := harness.PostgreSQL(t)
	env := s.EnvVars()
	s.Setenv("PATH=" + harness.Root(".cache", "wild", "postgres", "bin") + ":" + env["PATH"])
	s.SQL("postgres", "create database shop")
	s.SQL("shop", "create publication orders")

	// The test's own server stands for both publishers.
	publisher := func(name string) string {
		return fmt.Sprintf("host=%s port=%s user=%s password=%s application_name=%s",
			env["PGHOST"], env["PGPORT"], env["PGUSER"], env["PGPASSWORD"], name)
	}
	section := strings.NewReplacer("host=db1.example.com", publisher("db1"), "host=db2.example.com", publisher("db2")).
		Replace(page.Section(t, "cookbook.md", "A recipe on PostgreSQL"))
	require.NotContains(t, section, "example.com")
	blocks := page.BlocksOf(t, section)

	s.WriteFile("Pulumi.yaml", blocks.Program())
	s.Up().Succeeds()
	oid := s.SQL("postgres", "select oid from pg_subscription")
	s.Edit(blocks.Diff())
	s.Preview().Replaces("orders")

	s.Rules(blocks.Next("yaml"))
	s.WriteFile("repoint.sql", blocks.Next("sql"))
	s.Updates("orders").Decides("orders", "update", "conninfo").NeverSays(env["PGPASSWORD"])
	assert.Equal(t, publisher("db2")+" dbname=shop", s.SQL("postgres", "select subconninfo from pg_subscription where oid = "+oid))
	s.Through().Preview().Leaves("orders")
}
