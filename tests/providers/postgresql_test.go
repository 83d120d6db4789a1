package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const hatch = "PROVIDER_DISABLE_REPLACEMENTS=true"

// shop returns a stack with a database that holds one row.
func shop(t *testing.T) *harness.Stack {
	t.Helper()
	s := harness.PostgreSQL(t)
	s.Program(`
db:
  type: postgresql:index:Database
  properties: {name: shop, encoding: UTF8, lcCollate: C, connectionLimit: 10}
  options: {deleteBeforeReplace: true}`)
	s.Up().Succeeds()
	s.SQL("shop", "create table orders as select 'teapot' as item")
	return s
}

func TestARespelledEncodingKeepsTheDatabase(t *testing.T) {
	s := shop(t)
	s.Edit("UTF8", "utf-8", "connectionLimit: 10", "connectionLimit: 20")

	s.Through().Preview().Replaces("db")
	s.Updates("db").Decides("db", "same", "encoding")
	assert.Equal(t, "teapot", s.SQL("shop", "select item from orders"))
	assert.Equal(t, "20", s.SQL("shop", "select datconnlimit from pg_database where datname = 'shop'"))
	s.Preview().Leaves("db")
}

func TestANewEncodingIsRefusedByTheHatchAndOtherwiseReplaces(t *testing.T) {
	s := shop(t)
	s.Edit("UTF8", "LATIN1")

	s.With(hatch).Refuses("db").Says("encoding", "never")
	assert.Equal(t, "teapot", s.SQL("shop", "select item from orders"))

	s.Replaces("db")
	assert.Equal(t, "LATIN1", s.SQL("shop", "show server_encoding"))
}

// A plugin that has an SDKv2 provider linked in refuses such an update. The terraform-provider plugin passes it on.
func TestTheHatchReachesAnSDKv2Resource(t *testing.T) {
	s := harness.PostgreSQL(t)
	s.Program(`
answer:
  type: postgresql:index:Function
  properties: {name: answer, database: postgres, returns: integer, language: sql, body: "select 42"}`)
	s.Up().Succeeds()
	oid := s.SQL("postgres", "select oid from pg_proc where proname = 'answer'")

	s.Edit("language: sql", "language: plpgsql", "select 42", "begin return 42; end")
	s.Through().Preview().Replaces("answer")
	s.With(hatch).Updates("answer").Decides("answer", "update", "language")
	assert.Equal(t, "plpgsql", s.SQL("postgres", "select lanname from pg_proc p join pg_language l on l.oid = prolang where p.oid = "+oid))

	s.Edit("name: answer", "name: other")
	s.With(hatch).Refuses("answer").Says("name", "another object")
}
