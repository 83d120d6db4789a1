# What Holdfast knows about cyrilgdn/terraform-provider-postgresql. Its tokens are the same in
# pulumi-postgresql and through the terraform-provider plugin.
#
# Sources: that provider's postgresql/resource_postgresql_{database,extension,grant}.go, its schema
# at 1.26, and PostgreSQL's src/common/encnames.c.

# SQL finds every object by name, and Update builds its statements from the new inputs.
identity:
  - postgresql:**#name
  - postgresql:**#["*Name"]
  - postgresql:**#database
  - postgresql:**#schema
  - postgresql:**#role
  - postgresql:**#objectType
  # Update revokes and grants on the new ones, and would leave the old privileges in force.
  - postgresql:index:Grant#objects
  - postgresql:index:Grant#columns
  - postgresql:index:GrantRole#grantRole
  - postgresql:index:DefaultPrivileg*#owner
  # With other arguments it is another function.
  - postgresql:index:Function#args
  - postgresql:index:SecurityLabel#labelProvider

# Another user or another default database still reaches the same server.
uid:
  - pulumi:providers:postgresql#host
  - pulumi:providers:postgresql#port

# PostgreSQL's DROP DATABASE, and DROP SCHEMA with CASCADE, which is what dropCascade sends.
takesAlong:
  - {resource: postgresql:index:Database, contains: postgresql:**, where: {name: database}}
  - {resource: postgresql:index:Schema, contains: postgresql:**, where: {name: schema, database: database}}
  # DROP EXTENSION with CASCADE takes what uses the extension, and fails without it.
  - {resource: postgresql:index:Extension, contains: postgresql:index:Function}
  - {resource: postgresql:index:Extension, contains: postgresql:index:Server, where: {name: fdwName}}
  - {resource: postgresql:index:Server, contains: postgresql:index:UserMapping, where: {serverName: serverName}}

# An extension may have tables of its own, and with dropCascade it takes every column that has one of its types.
holdsData: [postgresql:index:Extension]

# Only CREATE DATABASE takes these.
immutable:
  # Update would grant the option, but Read never reports it. So it could be neither confirmed nor taken back.
  - postgresql:index/grant:Grant#withGrantOption
  - postgresql:index/defaultPrivileges:DefaultPrivileges#withGrantOption
  # ALTER SERVER cannot change these.
  - postgresql:index/server:Server#serverType
  - postgresql:index/server:Server#fdwName
  - postgresql:index:Database#encoding
  - postgresql:index:Database#lcCollate
  - postgresql:index:Database#lcCtype
  - postgresql:index:Database#template
  # The server refuses to change the first, and has no statement for the second. The third type has no Update.
  - postgresql:index:Function#returns
  - postgresql:index:Publication#allTables
  - postgresql:index:GrantRole#withAdminOption

rules:
  # The server ignores case and punctuation in an encoding's name (clean_encoding_name), and reports
  # the official one of several (pg_encname_tbl).
  - resource: postgresql:index:Database
    property: encoding
    when: >-
      type(old) == string && type(new) == string &&
      [new.upperAscii().replace('-', '').replace('_', '').replace('WINDOWS', 'WIN')].exists(name,
      old.upperAscii().replace('-', '').replace('_', '') == name || old + '=' + name in [
      'UTF8=UNICODE', 'LATIN1=ISO88591', 'LATIN2=ISO88592', 'LATIN3=ISO88593', 'LATIN4=ISO88594', 'LATIN5=ISO88599',
      'LATIN6=ISO885910', 'LATIN7=ISO885913', 'LATIN8=ISO885914', 'LATIN9=ISO885915', 'LATIN10=ISO885916'])
    then: same
    reason: both name the same encoding
