// A Pulumi package for OpenStack that does not replace resources without need.
package openstack
